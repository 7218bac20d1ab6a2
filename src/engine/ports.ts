import type { Config } from "../rules/config/schema.ts";
import { serviceChanges } from "../rules/config/warnings.ts";

interface Opened {
  port: number;
  /** The one that the start-up config named, which a flag may have overridden. */
  configured: number | undefined;
}

/** The ports that a proxy's traffic comes in on. They are opened once, at start-up. */
export class Ports {
  #main?: Opened;
  readonly #services = new Map<string, Opened>();

  get main(): number | undefined {
    return this.#main?.port;
  }

  /** By the service's name. */
  get services(): ReadonlyMap<string, Opened> {
    return this.#services;
  }

  add(opened: Opened, service?: string): void {
    if (service === undefined) this.#main = opened;
    else this.#services.set(service, opened);
  }

  /** Says so if a config asks for another main port. */
  mainChange({ port }: Config): string[] {
    const isSame = !port || port === this.main || port === this.#main?.configured;
    return isSame ? [] : [`port ${port} is ignored: a change of port needs a restart`];
  }

  serviceChanges(config: Config, running: Config): string[] {
    return serviceChanges(config, running, this.#services);
  }
}
