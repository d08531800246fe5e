// The periods of an answer that its range cuts short.

const DAY_MILLIS = 86_400_000;

const BEGINS_ON = {
  week: (date) => date.getUTCDay() === 1,
  month: (date) => date.getUTCDate() === 1,
  year: (date) => date.getUTCDate() === 1 && date.getUTCMonth() === 0,
};

export function cutPeriods({ step, from, to, periods }) {
  const beginsOn = BEGINS_ON[step];
  if (!beginsOn) return [];
  const first = beginsOn(new Date(from)) ? [] : [periods[0]];
  const last = beginsOn(new Date(Date.parse(to) + DAY_MILLIS)) ? [] : [periods.at(-1)];
  return [...new Set([...first, ...last])];
}
