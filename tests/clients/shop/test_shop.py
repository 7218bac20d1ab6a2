import shop


def test_a_new_customer_pays():
    customer = shop.sign_up("Ada")
    assert shop.profile(customer.id).id == customer.id
    assert shop.charge(customer.id, 500).id
