/** Who may use the control routes. */
export interface Access {
  token?: string;
  /** Whether only this machine can connect. */
  loopback: boolean;
  /** Whether the proxy is public by nature, so that the control routes are off unless there is a token. */
  needsToken?: boolean;
}
