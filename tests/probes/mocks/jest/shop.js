const sleep = (ms) => new Promise((go) => setTimeout(go, ms));

async function call(path, init) {
  const response = await fetch(`https://api.test${path}`, { ...init, signal: AbortSignal.timeout(2000) });
  if (!response.ok) throw new Error(`the status is ${response.status}`);
  return await response.json();
}

async function retried(attempt) {
  return await attempt().catch(() => sleep(100).then(attempt));
}

exports.pay = () => retried(() => call("/payments", { method: "POST", body: "{}" }));
exports.stock = () => retried(() => call("/stock"));
exports.prices = () => call("/prices").catch(() => call("/old-prices")).catch(() => []);
