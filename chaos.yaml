# Saving this file reloads it. Every key is in docs/config.md, and every fault in docs/faults.md.

# The API to stand in front of, such as http://localhost:4000. `demo` is a small one that is built in.
target: demo

# Rules for every request, in order.
global:
  - name: network lag
    latencyRange: { minMs: 20, maxMs: 120 }

# Then the rules of every route that matches.
routes:
  # curl -i localhost:5000/users/1
  "GET /users/:id":
    - name: flaky users
      when: { every: 3 }
      fail: { status: 503, headers: { retry-after: 1 } }

  # The order is placed, but its answer is lost. Does your client order twice?
  # curl -i -X POST localhost:5000/orders
  "POST /orders":
    - name: lost receipt
      when: { first: 1 }
      dropConnection: { phase: response }

  # curl -N localhost:5000/events
  "GET /events":
    - name: broken stream
      sse: { cutAfter: 5 }
