export async function order(api) {
  const send = () => fetch(`${api}/orders`, { method: "POST", body: "{}" });
  return (await send().catch(send)).status;
}
