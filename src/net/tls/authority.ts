import { createPrivateKey } from "node:crypto";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 24 * 60 * 60 * 1000;
const CA_DAYS = 3650;

/** Browsers refuse one that lasts over 398 days. */
const LEAF_DAYS = 365;

/** A private key and its certificate, in PEM. */
export interface Identity {
  key: string;
  cert: string;
}

/** Makes a CA. Strict clients, such as Python from 3.13, want its key usage and key id. */
export async function createAuthority(): Promise<Identity> {
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // Trust stores look a CA up by its name, so no two may share one.
    name: `O=chaos-edge, CN=chaos-edge test CA ${crypto.randomUUID().slice(0, 8)}`,
    ...validFor(CA_DAYS),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { key: await pemOf(keys.privateKey), cert: `${certificate.toString("pem")}\n` };
}

/** Gives a function that signs a server's certificate for some host names and addresses. All share one key. */
export async function signerOf(ca: Identity): Promise<(names: readonly string[]) => Promise<Identity>> {
  const issuer = new x509.X509Certificate(ca.cert);
  const der = new Uint8Array(createPrivateKey(ca.key).export({ type: "pkcs8", format: "der" }));
  const signingKey = await crypto.subtle.importKey("pkcs8", der, ALGORITHM, false, ["sign"]);
  const { publicKey, privateKey } = await newKeys();
  const key = await pemOf(privateKey);
  const shared = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
    await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
  ];
  return async (names) => {
    const sites = names.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? "ip" : "dns", value }));
    const certificate = await x509.X509CertificateGenerator.create({
      // A common name holds 64 characters. Clients go by the alternative names.
      subject: [{ O: ["chaos-edge"] }, { CN: [names[0].slice(0, 64)] }],
      issuer: issuer.subjectName,
      ...validFor(LEAF_DAYS),
      publicKey,
      signingKey,
      signingAlgorithm: ALGORITHM,
      extensions: [...shared, new x509.SubjectAlternativeNameExtension(sites)],
    });
    return { key, cert: certificate.toString("pem") };
  };
}

function newKeys(): Promise<CryptoKeyPair> {
  return crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
}

async function pemOf(key: CryptoKey): Promise<string> {
  return `${x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", key), "PRIVATE KEY")}\n`;
}

/** From yesterday, for a client whose clock is behind. */
function validFor(days: number): { notBefore: Date; notAfter: Date } {
  return { notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + days * DAY_MS) };
}
