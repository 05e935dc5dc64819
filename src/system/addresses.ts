import { BlockList, isIPv6 } from "node:net";

/** Whether an address is among these addresses and ranges. */
export function ranges(entries: string[]): (address: string) => boolean {
  const list = new BlockList();
  const family = (address: string): "ipv4" | "ipv6" => (isIPv6(address) ? "ipv6" : "ipv4");
  for (const entry of entries) {
    const [address = "", bits] = entry.split("/");
    if (bits) list.addSubnet(address, Number(bits), family(address));
    else list.addAddress(address, family(address));
  }
  return (address) => list.check(address, family(address));
}

export function isLoopback(host: string): boolean {
  return ["localhost", "[::1]"].includes(host) || ranges(["127.0.0.0/8", "::1"])(host);
}
