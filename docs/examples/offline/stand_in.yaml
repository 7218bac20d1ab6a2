services:
  pay:
    host: api.pay.example
    stubs:
      POST /charges: { status: 201, body: { order: "{{body.order}}", status: paid } }
