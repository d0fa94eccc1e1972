import assert from "node:assert/strict";

import { answers, button, holds, link, pageTest, shows, site } from "./harness";

pageTest("the manual is downloaded on request, is searched, and opens its examples", async (page) => {
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url()));
  await page.goto(site.url);
  await answers(page, "2");
  assert.ok(!addresses.some((address) => address.includes("manual")));
  await button(page, "Manual").click();
  await shows(page.locator("#manual-body h1"), /^Tutorial/);
  await page.keyboard.type("walkers that move together\n");
  await shows(page.locator(".sought h3"), "Walkers that move together");
  await page.locator(".sought").getByRole("button", { name: "Open in the editor" }).first().click();
  await holds(page, "Puzzle file", /move all/);
  await answers(page, /^\w/);
});

pageTest("each link in the manual leads to a section of it", async (page) => {
  await page.goto(site.url);
  await button(page, "Manual").click();
  await page.locator("#manual-body h1").waitFor();
  const broken = await page.evaluate(() => {
    const [menu, body] = [
      document.querySelector<HTMLSelectElement>("#manual-page"),
      document.querySelector("#manual-body"),
    ];
    return [...(menu?.options ?? [])].flatMap(({ value }) => {
      menu?.dispatchEvent(new Event((menu.value = value) && "change"));
      return [...(body?.querySelectorAll<HTMLElement>('a[href^="#/manual="]:not([href$=":"])') ?? [])].flatMap(
        (link) => {
          menu?.dispatchEvent(new Event((menu.value = value) && "change"));
          link.click();
          return body?.querySelector(".sought") ? [] : [`${value}: ${link.getAttribute("href")}`];
        },
      );
    });
  });
  assert.deepEqual(broken, []);
});

pageTest("a report's code and a keyword's hover lead to their sections", async (page) => {
  await page.goto(link("legend { '.' = floor }\nrules { move orthogonal; floor -> slide }\nquery count(widht)"));
  await button(page, "unknown-name").click();
  await shows(page.locator(".sought"), /^error\[unknown-name\]/);
  await page.keyboard.press("Escape");
  for (const [word, found] of [
    ["slide", /^slide/],
    ["count", /^count\(/],
    ["legend", /legend/],
  ] as const) {
    await page.locator("#puzzle").getByText(word, { exact: true }).hover();
    await button(page, "More in the manual").click();
    await shows(page.locator(".sought"), found);
    await page.keyboard.press("Escape");
  }
});
