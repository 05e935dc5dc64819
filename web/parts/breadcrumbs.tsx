import { folderAddress, folderName } from "../state/address.js";

/** `trail` is a source, and then the folders or pages below it. */
export function Breadcrumbs({ trail }: { trail: string[] }) {
  const [source = "", ...path] = trail;
  return (
    <nav class="breadcrumbs" aria-label="Path">
      <a href="?view=browse">All pages</a>
      {trail.map((name, depth) => {
        const under = folderName(source, path.slice(0, depth));
        return (
          <a key={under} href={folderAddress(under)}>
            {name}
          </a>
        );
      })}
    </nav>
  );
}
