import { anthropic } from "./anthropic.ts";
import { aws } from "./aws/aws.ts";
import { connect } from "./connect.ts";
import type { Dialect } from "./dialect.ts";
import { elasticsearch } from "./elasticsearch.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import { google } from "./google.ts";
import { graphql } from "./graphql.ts";
import { grpc } from "./grpc.ts";
import { http } from "./http.ts";
import { jsonRpc } from "./json_rpc.ts";
import { oauth } from "./oauth.ts";
import { openai } from "./openai.ts";
import { search } from "./search.ts";
import { slack } from "./slack.ts";
import { soap } from "./soap.ts";
import { stripe } from "./stripe.ts";
import { twirp } from "./twirp.ts";

/** The more particular first. */
export const DIALECTS: readonly Dialect[] = [
  aws,
  soap,
  grpc,
  jsonRpc,
  graphql,
  oauth,
  google,
  github,
  gitlab,
  stripe,
  anthropic,
  openai,
  slack,
  elasticsearch,
  twirp,
  connect,
  search,
  http,
];
