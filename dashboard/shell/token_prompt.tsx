import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Field } from "../form/field.tsx";
import { Button } from "../parts/button.tsx";
import { Empty } from "../parts/empty.tsx";
import { api, messageOf, setToken, statusOf } from "../state/api.ts";
import { connect } from "../state/connection.ts";

const WRONG = "The proxy did not accept that token.";

export function TokenPrompt(): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [failure, setFailure] = useState<string>();
  useEffect(() => input.current?.focus(), []);
  const unlock = async (event: Event): Promise<void> => {
    event.preventDefault();
    const token = input.current!.value.trim();
    // Other characters cannot be sent in a header.
    if (!/^[ -\xff]+$/.test(token)) return setFailure(WRONG);
    setToken(token);
    await api.lanes().then(connect, (error) => setFailure(statusOf(error) === 401 ? WRONG : messageOf(error)));
  };
  return (
    <Empty icon="lock" title="This proxy needs its token">
      <form class="token" onSubmit={unlock}>
        <Field
          label="Token"
          hint="The value of `CHAOS_TOKEN`, or the one printed at start-up. It is kept in memory only, so a reload asks again."
          problems={failure ? [{ path: [], message: failure }] : []}
          control={(wiring) => <input {...wiring} ref={input} type="password" autocomplete="off" />}
        />
        <Button submit look="primary">Unlock</Button>
      </form>
    </Empty>
  );
}
