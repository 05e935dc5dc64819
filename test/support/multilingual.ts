export const MULTILINGUAL_EMBEDDER = "ibm-granite/granite-embedding-97m-multilingual-r2";
export const MULTILINGUAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1";
