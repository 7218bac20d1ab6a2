import { play } from "./scenario";

declare const test: (name: string, body: () => Promise<void>) => void;

test("pays", async () => {
  await play();
});
