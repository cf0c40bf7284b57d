import { BlockList, isIP } from "node:net";

/** Whether `address` is an IP address in `range`, which is one too, or a block as in 10.0.0.0/8. */
export function isInRange(address: string, range: string): boolean {
  const [network = "", bits] = range.split("/");
  const widest = isIP(network) === 6 ? 128 : 32;
  const prefix = bits === undefined ? widest : Number.parseInt(bits, 10);
  if (!isIP(address) || !isIP(network) || !(prefix >= 0 && prefix <= widest)) return false;
  const block = new BlockList();
  block.addSubnet(network, prefix, familyOf(network));
  return block.check(address, familyOf(address));
}

export function isLoopback(address: string): boolean {
  return isInRange(address, "127.0.0.0/8") || isInRange(address, "::1");
}

export function isSecure({ protocol }: URL): boolean {
  return protocol === "https:" || protocol === "grpcs:";
}

export function portOf(url: URL): string {
  return url.port || (isSecure(url) ? "443" : "80");
}

/** The host with its port, also where that is the default. */
export function authorityOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}

/** A URL has an IPv6 address in brackets. */
export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}
