import stripe

stripe.api_key = "sk_test_dummy"


def sign_up(name):
    return stripe.Customer.create(name=name)


def profile(customer):
    return stripe.Customer.retrieve(customer)


def charge(customer, cents):
    """The planted bug: each turn of this loop gets a new idempotency key from the SDK."""
    for attempts_left in (1, 0):
        try:
            return stripe.PaymentIntent.create(customer=customer, amount=cents, currency="eur", max_network_retries=0)
        except stripe.StripeError:
            if not attempts_left:
                raise
