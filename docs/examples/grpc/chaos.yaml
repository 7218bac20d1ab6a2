target: http://localhost:4000
global:
  - name: busy
    when: { operation: GetCart, first: 1 }
    grpc: { status: RESOURCE_EXHAUSTED, retryPushbackMs: 200 }
  - name: paid, but unavailable
    when: { operation: Pay, first: 1 }
    grpc: { status: UNAVAILABLE, phase: response }
