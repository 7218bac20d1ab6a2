import { play } from "./scenario";

play();
