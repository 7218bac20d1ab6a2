from shop import place_order


def test_a_lost_answer_places_one_order(lane):
    api_url = lane("""
      routes:
        POST /orders:
          - when: { first: 1 }
            dropConnection: { phase: response }
    """)
    assert place_order(api_url, "teapot")["id"]
