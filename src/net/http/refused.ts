/** A control request that cannot be carried out, and has changed nothing. The message says what to do. */
export class Refused extends Error {
  readonly status: 400 | 401 | 403 | 404 | 405 | 409 | 412 | 415 | 503;

  constructor(status: Refused["status"], message: string) {
    super(message);
    this.status = status;
  }
}
