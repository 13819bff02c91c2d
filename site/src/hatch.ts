// The fill of a marked stretch of a plot. A plain tint there would pass for a bar.

export const HATCH = "url(#hatch)";

export function defineHatch(): void {
  document.body.insertAdjacentHTML(
    "beforeend",
    `<svg width="0" height="0" style="position:absolute;top:0" aria-hidden="true">
      <pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse"
        patternTransform="rotate(45)"><rect width="1" height="6" fill="var(--muted)"/></pattern>
    </svg>`,
  );
}
