// Plain names and colours for the labels.

import { get } from "./api.js";

export const NO_CLAIM = "0_0";
export const STANCES = {
  oppose: { name: "Oppose", colour: "contrarian" },
  neutral: { name: "Neutral", colour: "neutral" },
  support: { name: "Support", colour: "good" },
};
export const HATE_TARGETS = {
  individual: { name: "Individual", colour: "individual" },
  organization: { name: "Organization", colour: "organization" },
  community: { name: "Community", colour: "community" },
};
export const NOT_SCORED = { off_topic: "off topic", language: "not in English", empty: "empty" };

export let taxonomy;

export async function loadNames() {
  taxonomy ??= await get("taxonomy");
}

const familyOf = (claim) => claim.split("_")[0];
export const claimsOf = (family) => Object.keys(taxonomy.claims).filter((code) => familyOf(code) === family);
export const claimColour = (code) => (code === NO_CLAIM ? "neutral" : `family-${familyOf(code)}`);
export const claimName = (code) => (code === NO_CLAIM ? "No contrarian claim" : taxonomy.claims[code].name);
export const familyPosts = ({ claims }, family) => claimsOf(family).reduce((sum, code) => sum + claims[code], 0);

export function signalName(signal) {
  const [kind, claim] = signal.split(":");
  const names = { volume: "Volume", contrarian_share: "Contrarian share", hate_share: "Hate", gap: "Gap" };
  return claim ? claimName(claim) : names[kind];
}
