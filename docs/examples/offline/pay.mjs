export async function pay(amount) {
  const body = JSON.stringify({ amount, order: crypto.randomUUID() });
  const charge = () => fetch("https://api.pay.example/charges", { method: "POST", body });
  const response = await charge().catch(charge);
  if (!response.ok) throw new Error(`the charge failed with ${response.status}`);
  return await response.json();
}
