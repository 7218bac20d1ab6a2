// The app under test: its API on port 4000, and its page on port 3000. The page calls the API at API_URL.
import { createServer } from "node:http";
import process from "node:process";

const PAGE = `<!doctype html>
<title>Users</title>
<p role="status">Loading</p>
<script type="module">
  async function users(attempt = 1) {
    const response = await fetch(${JSON.stringify(`${process.env.API_URL}/users`)}).catch(() => {});
    if (response?.ok) return (await response.json()).join(", ");
    if (attempt === 3) return "Try again later";
    await new Promise((resolve) => setTimeout(resolve, 100 * attempt));
    return users(attempt + 1);
  }
  document.querySelector("p").textContent = await users();
</script>`;

function serve(port, headers, body) {
  createServer((_, response) => response.writeHead(200, headers).end(body)).listen(port, "127.0.0.1");
}

serve(4000, { "content-type": "application/json", "access-control-allow-origin": "*" }, '["Ada", "Grace"]');
serve(3000, { "content-type": "text/html" }, PAGE);
