// Two kinds of listing: over items at hand, and over pages that are fetched when first needed.

const PAGE_SIZE = 120;
const PAGES_KEPT = 50;

/** @template Item @param {Item[]} items @param {(item: Item, place: Place) => boolean} isAt
 * @returns {Listing<Item>} */
export function listingOf(items, isAt = () => false) {
  return {
    count: items.length,
    slice: async (start, stop) => items.slice(start, stop),
    find: async (place) => items.findIndex((item) => isAt(item, place)),
  };
}

/** @template Item
 * @param {(offset: number, limit: number) => Promise<{ total: number, items: Item[] }>} fetchPage
 * @param {(place: Place, firstPage: Item[]) => Promise<number>} find
 * @returns {Promise<Listing<Item>>} */
export async function pagedListing(fetchPage, find) {
  const first = await fetchPage(0, PAGE_SIZE);
  const pages = new Map([[0, first.items]]);
  /** @param {number} number */
  async function page(number) {
    const items = pages.get(number) ?? (await fetchPage(number * PAGE_SIZE, PAGE_SIZE)).items;
    if (pages.size > PAGES_KEPT) pages.clear();
    pages.set(number, items);
    return items;
  }
  return {
    count: first.total,
    async slice(start, stop) {
      const from = Math.floor(start / PAGE_SIZE);
      const items = [];
      for (let number = from; number * PAGE_SIZE < Math.min(stop, first.total); number++) {
        items.push(...(await page(number)));
      }
      return items.slice(start - from * PAGE_SIZE, stop - from * PAGE_SIZE);
    },
    find: (place) => find(place, first.items),
  };
}

/** @param {Thread} thread @param {Place} place */
export const isThreadAt = (thread, place) => thread.channel === place.channel && thread.id === place.thread;

/** @param {Message} message @param {Place} place */
export const isMessageAt = (message, place) =>
  message.channel === place.channel && message.id === place.message;
