services:
  db: { target: "postgres://postgres@localhost:5432/postgres?sslmode=disable", env: DATABASE_URL }
  cache: { target: "redis://localhost:6379/0", env: REDIS_URL }
global:
  - name: lost commit
    when: { service: db, body: COMMIT }
    dropConnection: { phase: response }
