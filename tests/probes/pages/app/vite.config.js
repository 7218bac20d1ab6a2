import process from "node:process";

export default {
  optimizeDeps: { include: ["react", "react/jsx-dev-runtime", "react-dom/client", "vue"], noDiscovery: true },
  server: {
    host: "127.0.0.1",
    port: Number(process.env.PORT),
    strictPort: true,
    proxy: { "/api": process.env.VITE_API },
  },
};
