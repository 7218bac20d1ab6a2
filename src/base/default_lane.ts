/** The lane id of the default rules. No real lane can have it. */
export const DEFAULT_LANE = "";
