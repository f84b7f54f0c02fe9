const MIB = 1024 * 1024

export const MAX_FRAME_BYTES = 32 * MIB
export const MAX_TEXT_BYTES = MIB
export const MAX_BLOCK_BYTES = 64 * 1024
export const MAX_DOWNLOAD_BYTES = 100 * MIB
export const MAX_FILE_BYTES = 20 * MIB
export const MAX_FILES_PER_MESSAGE = 20
