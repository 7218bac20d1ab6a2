const [, framework, screen] = location.pathname.split("/");
const { show } = await (framework === "react" ? import("./react.jsx") : import("./vue.js"));
show(screen, document.getElementById("app"));
