export function hookRunners(): void {}
