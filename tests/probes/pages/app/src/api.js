/** On the page's own origin, through the dev server. */
export async function get(path, init) {
  const response = await fetch(`/api${path}`, init);
  if (!response.ok) throw new Error(`The shop answered ${response.status}`);
  return response.json();
}

/** On another origin, with a header that needs a preflight. */
export function request(path) {
  return new Promise((resolve, reject) => {
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "json", timeout: 10_000 });
    xhr.open("GET", `${import.meta.env.VITE_API}/api${path}`);
    xhr.setRequestHeader("x-shop", "web");
    xhr.onloadend = () => xhr.status === 200 ? resolve(xhr.response) : reject(new Error(`status ${xhr.status}`));
    xhr.send();
  });
}
