import Stripe from "stripe";

const stripe = new Stripe("sk_test_dummy");
const payment = await stripe.paymentIntents.create({ amount: 500, currency: "eur" });
console.log("The payment", payment.status);
