FROM denoland/deno:debian-2.9.6

WORKDIR /app
RUN chown deno:deno /app
USER deno

# Dependencies have a layer of their own, so that a change of source does not fetch them again.
COPY --chown=deno:deno deno.json deno.lock package.json ./
# Deno installs all that the lock file holds, even with --prod. Without devDependencies it keeps the rest at their locked versions.
RUN deno eval --no-config "const p = JSON.parse(Deno.readTextFileSync('package.json')); delete p.devDependencies; Deno.writeTextFileSync('package.json', JSON.stringify(p))"
RUN deno install
COPY --chown=deno:deno chaos.yaml ./
COPY --chown=deno:deno src src
COPY --chown=deno:deno routes routes
COPY --chown=deno:deno dashboard/bundle.generated.ts dashboard/
RUN deno install --frozen --entrypoint src/main.ts

# CHAOS_PORT goes before the port of a mounted config, so the health check always knows where to ask.
ENV CHAOS_HOST=0.0.0.0 CHAOS_PORT=5000
# The CA is kept here. Mount a volume on it, or clients have to trust a new one with each container.
# Any user may write it, since a container that saves its rules runs as their file's owner.
RUN mkdir -m 1777 data
ENV XDG_DATA_HOME=/app/data
# These limit V8's headroom, which saves a third of the memory for a twentieth of the speed.
ENV DENO_V8_FLAGS=--max-semi-space-size=4,--heap-growing-percent=50
EXPOSE 5000
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["deno", "eval", "--no-config", "Deno.env.set('NO_PROXY', '127.0.0.1'); const port = Deno.env.get('CHAOS_CONTROL_PORT') ?? Deno.env.get('CHAOS_PORT'); Deno.exit((await fetch('http://127.0.0.1:' + port + '/_chaos/health')).ok ? 0 : 1)"]

# With no shell in between, SIGTERM reaches the proxy, which lets requests finish and exits with 0.
ENTRYPOINT ["deno", "run", "-A", "--cached-only", "--node-modules-dir=manual", "src/main.ts"]
CMD []
