/** The unencrypted blocks of one kind, in order and tidied, whatever else the text holds. */
export function pemBlocks(text: string, label: string): string {
  const block = new RegExp(`(-----BEGIN (?:RSA |EC )?${label}-----)([\\w+/=\\s]+)(-----END [A-Z ]+-----)`, "g");
  return [...text.matchAll(block)]
    .map(([, begin, body, end]) => `${[begin, ...body.trim().split(/\s+/), end].join("\n")}\n`).join("");
}
