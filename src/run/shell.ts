// Lines for the user's shell, to type or to run.
import process from "node:process";
import type { Environment } from "./probes/language.ts";

export interface Shell {
  /** Runs a program with these arguments. */
  line(words: readonly string[]): string;
  /** Goes to a folder. */
  cd(folder: string): string;
  /** Sets a variable for the programs that are started afterwards. */
  export(name: string, value: string): string;
  /** The command that runs a line of the user's. */
  running(line: string): string[];
  /** A command that hands `CHAOS_URL` on under another name. */
  example: string;
}

export const POSIX_SHELL: Shell = {
  line: (words) => words.map(posixWord).join(" "),
  cd: (folder) => `cd ${posixWord(folder)}`,
  export: (name, value) => `export ${name}=${posixWord(value)}`,
  running: (line) => ["sh", "-c", line],
  example: "sh -c 'API_URL=$CHAOS_URL npm test'",
};

const POWERSHELL: Shell = {
  line(words) {
    if (!words.some(isMangled)) return words.map(powerShellWord).join(" ").replace(/^'/, "& '");
    const quoted = words.map((word, i) => i > 0 && isMangled(word) ? quotedForProgram(word) : word);
    return `& { $PSNativeCommandArgumentPassing = 'Legacy'; & ${quoted.map(powerShellWord).join(" ")} }`;
  },
  cd: (folder) => `cd -LiteralPath ${powerShellWord(folder)}`,
  export: (name, value) => `\${env:${name}} = ${powerShellText(value)}`,
  running: (line) => ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", line],
  example: "powershell -Command '$env:API_URL = $env:CHAOS_URL; npm test'",
};

/** On Windows that is PowerShell, except under Git Bash and its like, which set `MSYSTEM`. */
export function usersShell(platform: string = process.platform, env: Environment = process.env): Shell {
  return platform === "win32" && !env.MSYSTEM ? POWERSHELL : POSIX_SHELL;
}

function posixWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** PowerShell splits `-Da.b` at the dot, and may take `--` for itself. */
function powerShellWord(word: string): string {
  return /^(--?[a-z][\w-]*|[a-z][\w.:\\/-]*)$/i.test(word) ? word : powerShellText(word);
}

/** Typographic quotes end a string too. */
function powerShellText(text: string): string {
  return `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;
}

/** Windows' own PowerShell 5 does not hand such a word to a program intact. Later ones do the same in their `Legacy` mode. */
function isMangled(word: string): boolean {
  return /^$|"|\s.*\\$/s.test(word);
}

/** As a program reads its command line. PowerShell passes a word that is already in quotes as it is. */
function quotedForProgram(word: string): string {
  return `"${word.replace(/\\+(?="|$)/g, "$&$&").replaceAll('"', '""')}"`;
}
