// Signed requests change on every attempt. These find what stays the same in them: who signed.

const SIGNATURE = /^(x-amz-|x-goog-|oauth_)?sig(nature)?$/i;
const SIGNED_WITH = /^((x-amz-|x-goog-)(date|expires|credential)|(oauth_)?(timestamp|nonce)|expires)$/i;

/** Text that does not match this holds no signature. */
export const MAY_BE_SIGNED = /sig(nature)?=/i;

export function isSignature(name: string): boolean {
  return SIGNATURE.test(name);
}

/** A field of a signed query or form, as it stays from one attempt to the next. */
export function unsigned(name: string, pair: string): string | undefined {
  // A credential is the access key, and then a scope that holds the date.
  if (/-credential$/i.test(name)) return pair.split(/\/|%2f/i, 1)[0];
  return isSignature(name) || SIGNED_WITH.test(name) ? undefined : pair;
}

const HAS_PROOF = /[ ,](signature|oauth_signature|mac|response)=/i;
const SIGNER = /[ ,](credential|access|username|keyid|id|oauth_consumer_key|oauth_token)="?[^",/ ]*/gi;

/** The user in an `Authorization` header: an AWS access key, for one, and not the signature beside it. */
export function signer(authorization: string): string {
  if (/^(AWS|SharedKey(Lite)?) /.test(authorization)) return authorization.split(":", 1)[0];
  return HAS_PROOF.test(authorization) && authorization.match(SIGNER)?.join() || authorization;
}
