services:
  stripe: { host: api.stripe.com, target: http://localhost:4000 }
routes:
  POST /v1/payment_intents:
    - name: lose the first answer
      when: { service: stripe, first: 1 }
      dropConnection: { phase: response }
