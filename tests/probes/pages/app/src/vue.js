import { createApp, h, ref } from "vue";
import { request } from "./api.js";

const list = (items) => h("ul", items.map((item) => h("li", item)));

const SCREENS = {
  honest() {
    const state = ref({});
    const load = () =>
      request("/vue/honest").then((items) => state.value = { items }, (error) => state.value = { error });
    load();
    return () =>
      state.value.error
        ? [h("p", { role: "alert" }, "Pas de commandes pour le moment"), h("button", { onClick: load }, "Encore")]
        : state.value.items
        ? list(state.value.items)
        : h("progress");
  },
  spinner() {
    const items = ref();
    request("/vue/spinner").then((got) => items.value = got, () => {});
    return () => items.value ? list(items.value) : h("p", "Loading orders…");
  },
  blank() {
    const items = ref();
    request("/vue/blank").then((got) => items.value = got, () => {});
    return () => [h("nav", "Shop"), h("main", items.value && list(items.value))];
  },
  uncaught() {
    const items = ref([]);
    request("/vue/uncaught").then((got) => items.value = got);
    return () => [h("h1", "Orders"), list(items.value)];
  },
  fallback() {
    const items = ref([]);
    const stream = new EventSource(`${import.meta.env.VITE_API}/api/vue/fallback`);
    stream.onmessage = ({ data }) => items.value = JSON.parse(data);
    stream.onerror = () => items.value = ["Tea"];
    // An error that has nothing to do with any fault.
    setTimeout(() => navigator.missing.plugin, 200);
    return () => [h("h1", "Popular"), list(items.value)];
  },
};

export function show(screen, element) {
  createApp({ setup: SCREENS[screen] }).mount(element);
}
