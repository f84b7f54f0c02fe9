/** How a transcript names an attachment: by its path in the state folder, in quotes or not. */
const MENTION =
  /@"(\/[^"\n]{0,500}\/attachments\/[0-9a-f]{24}\/[^"\n/]+)"|@(\/\S{0,500}\/attachments\/[0-9a-f]{24}\/[^\s/]+)/g
/** What the CLI leaves in place of pasted images, which have blocks of their own. */
const LAST_IMAGE_MARKS = /(\[Image #\d+\] *){1,20}$/

/** A user's message, apart from the attachments that were added to it. */
export const splitAttachments = (text: string): { prose: string; paths: string[] } => ({
  prose: text.replace(MENTION, '').replace(LAST_IMAGE_MARKS, '').trimEnd(),
  paths: [...new Set([...text.matchAll(MENTION)].map(([, quoted, bare]) => quoted ?? bare ?? ''))],
})
