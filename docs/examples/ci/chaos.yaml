target: demo
routes:
  POST /orders:
    - when: { first: 1 }
      fail: { status: 503 }
