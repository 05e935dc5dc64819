/** The tested models. Whatever the hub or a mirror serves later, only these bytes are accepted. */
export const PINNED = new Map([
  [
    "Xenova/all-MiniLM-L6-v2",
    {
      revision: "751bff37182d3f1213fa05d7196b954e230abad9",
      files: [
        { path: "config.json", size: 650, hash: "72147e4ff4426ebedbfa2146c4a0999def51a313" },
        { path: "tokenizer.json", size: 711661, hash: "c17ed520ed8438736732a54957a69306b8822215" },
        {
          path: "tokenizer_config.json",
          size: 366,
          hash: "37fca74771bc76a8e01178ce3a6055a0995f8093",
        },
        {
          path: "onnx/model_quantized.onnx",
          size: 22972370,
          hash: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
      ],
    },
  ],
  [
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    {
      revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
      files: [
        { path: "config.json", size: 794, hash: "88bc4f74b33a2073abc9a66cb532b889448ac3ed" },
        { path: "tokenizer.json", size: 711396, hash: "688882a79f44442ddc1f60d70334a7ff5df0fb47" },
        {
          path: "tokenizer_config.json",
          size: 1330,
          hash: "a2435fedfac32b9ad70f052d4f84007730cd3109",
        },
        {
          path: "model.safetensors",
          size: 90870598,
          hash: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        },
      ],
    },
  ],
  [
    "ibm-granite/granite-embedding-97m-multilingual-r2",
    {
      revision: "d0638e6c9b1f30388df3fd3187951b547c422883",
      files: [
        { path: "config.json", size: 1216, hash: "774645fd28bb27f79c33a67f7051256ed2fa9a09" },
        {
          path: "tokenizer.json",
          size: 25301672,
          hash: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
        },
        {
          path: "tokenizer_config.json",
          size: 12860,
          hash: "6a228fd8b96ac3833a7878c92653c9dc4f85ac5d",
        },
        {
          path: "sentence_bert_config.json",
          size: 60,
          hash: "4cf43a4f6f3e8493efb2bba6fbea420216221110",
        },
        {
          path: "1_Pooling/config.json",
          size: 313,
          hash: "95356aec72a5451eb362f23b30543efa547221e2",
        },
        {
          path: "model.safetensors",
          size: 194889568,
          hash: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
        },
      ],
    },
  ],
  [
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    {
      revision: "1427fd652930e4ba29e8149678df786c240d8825",
      files: [
        { path: "config.json", size: 891, hash: "43ac97f1bef372d4f1d30a32f9a84baffcf6575d" },
        {
          path: "tokenizer.json",
          size: 17082660,
          hash: "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
        },
        {
          path: "tokenizer_config.json",
          size: 435,
          hash: "b59159d44c6bd4b1d9f7ae4f8da028da4238e06e",
        },
        {
          path: "model.safetensors",
          size: 470592698,
          hash: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
        },
      ],
    },
  ],
]);
