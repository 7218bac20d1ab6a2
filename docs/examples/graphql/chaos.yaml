target: http://localhost:4000
routes:
  POST /graphql:
    - name: no suggestions
      when: { operation: Cart }
      bodyTransformJSON:
        response:
          set:
            /data/cart/suggestions: null
            /errors: [{ message: Timed out, path: [cart, suggestions] }]
    - name: paid, but an error
      when: { operation: Pay, first: 1 }
      fail:
        phase: response
        status: 200
        body: { data: null, errors: [{ message: Internal error }] }
