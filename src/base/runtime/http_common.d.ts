// The part of `node:_http_common` that is used, which @types/node does not describe.
export const methods: string[];

export class HTTPParser {
  static REQUEST: number;
  static RESPONSE: number;
  static kOnMessageBegin: number;
  static kOnHeaders: number;
  static kOnHeadersComplete: number;
  static kOnBody: number;
  static kOnMessageComplete: number;
  [event: number]: unknown;
  initialize(type: number, resource: object | undefined, maxHeadBytes: number, leniency: number): void;
  execute(bytes: Uint8Array): number | Error & { code: string };
  finish(): void;
  close(): void;
}
