import axios from "axios";

export const prices = async () => (await axios.get("https://api.test/prices")).data;
