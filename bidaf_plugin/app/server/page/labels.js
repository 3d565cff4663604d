// The page's labels in the browser's language. The English text is the key, and each {} takes one value.

const CHINESE = {
  "Ask a text · BiDAF": "向文本提问 · BiDAF",
  "Ask a text": "向文本提问",
  "A reading model finds the words that answer your question.": "阅读理解模型从文本中找出回答问题的文字。",
  Examples: "示例",
  "Examples:": "示例：",
  "A mill": "磨坊（英文）",
  "A manual": "说明书（英文）",
  "A message": "消息（英文）",
  Text: "文本",
  "Paste a text of any length": "粘贴文本，长度不限",
  "Or choose files: text, Markdown, HTML, PDF, Office, e-mail and more": "或选择文件：文本、Markdown、HTML、PDF、Office、邮件等",
  "Answer from": "答案来源",
  "the text": "上面的文本",
  "the server's documents": "服务器上的文档",
  Question: "问题",
  Ask: "提问",
  "Show the attention": "显示注意力",
  "The text, with the answer marked": "标出答案的文本",
  Attention: "注意力",
  "Context-to-query attention": "文章到问题的注意力",
  "The transformer's self-attention from the text to the question": "Transformer 从文本到问题的自注意力",
  "Attention while reading left to right": "从左向右阅读时的注意力",
  "Model: {}": "模型：{}",
  "Each column is a word of the text. Darker cells are the question words that it attends to.":
    "每一列是文本中的一个字或词。格子颜色越深，它对问题中该字词的注意力越高。",
  "For this map, the model read the text around this answer again.": "为绘制此图，模型重新阅读了答案附近的文本。",
  "Attention heat map": "注意力热力图",
  "That is over the limit of {} bytes.": "超出了 {} 字节的上限。",
  "The server replied with status {}.": "服务器返回了状态码 {}。",
  "The server cannot be reached.": "无法连接服务器。",
  "Reading…": "正在阅读…",
  "No good answer was found.": "没有找到可靠的答案。",
  "Evidence: {}": "依据：{}",
  "Uncertain guess: {}": "不确定的猜测：{}",
  "Answer: {}": "答案：{}",
  "Warning: {}.": "注意：{}。",
  Answers: "答案",
  "Show the unlikely guesses": "显示可能性较低的猜测",
  "line {}": "第 {} 行",
  "page {}": "第 {} 页",
  "slide {}": "第 {} 张幻灯片",
  "cell {}": "第 {} 个单元格",
  "sheet {}": "工作表 {}",
  "row {}": "第 {} 行",
  "under “{}”": "“{}”一节",
  "The file has changed since it was indexed.": "建立索引后，该文件有改动。",
  "The file no longer exists.": "该文件已不存在。",
  "Opening {}…": "正在打开 {}…",
  "{} has no text.": "{} 中没有文字。",
  "The text is from {}.": "文本来自 {}。",
  "Opened {}.": "已打开 {}。",
  "This server needs its token": "此服务器需要访问令牌",
  "Enter the server's token.": "请输入服务器的访问令牌。",
  "That is not the server's token.": "访问令牌不正确。",
  "Only in the folder": "限定文件夹",
  "All documents": "全部文档",
  "Read on in this document": "继续阅读此文档",
  "Other sources": "其他来源",
  "Another passage": "其他段落",
  "No good answer was found, but this passage is probably relevant.": "没有找到可靠的答案，但这段文字可能相关。",
  "Too large to open: {}.": "文件太大，无法打开：{}。",
  "The limit is {} bytes in all. Choose less, or serve the files from an index.": "总大小上限为 {} 字节。请少选一些文件，或为它们建立索引。",
  "Answers come from {}, and not from the box above.": "答案来自 {}，而不是上面的文本。",
  "Answers now come from the text in the box, without page or line numbers. To get them back, choose {} below.":
    "现在答案来自文本框，不再有页码或行号。如需恢复，请在下方选择 {}。",
  "Replace your text with the example?": "用示例替换你的文本吗？",
};

// The server's warnings about the language, phrase by phrase.
const CHINESE_WARNINGS = [
  [/^the text is in (.+), but this model is for /, "文本是$1，但此模型适用于"],
  [/^the question is in (.+), but the text is in (.+); ask in the text's language$/, "问题是$1，但文本是$2；请用文本的语言提问"],
  [/, and no bundled model reads it; translate it, or train a model$/, "，内置模型都不支持这种语言；请先翻译，或自行训练模型"],
  [/; use (`.+`)/, "；请使用 $1"],
  [/, and ask in (\w+)$/, "，并用$1提问"],
  [/a language other than English/g, "英文以外的语言"],
  [/English/g, "英文"],
  [/Chinese/g, "中文"],
  [/Japanese/g, "日文"],
  [/Korean/g, "韩文"],
  [/(\w+) script/g, " $1 文字"],
];

// The server's messages about a file. The first that matches is used.
const CHINESE_FILE_MESSAGES = [
  [/the PDF has no text/, "此 PDF 没有文字；如果是扫描件，请先做文字识别（OCR）"],
  [/no text on page ([\d, ]+)/, "第 $1 页没有文字；扫描的页面需要先做文字识别（OCR）"],
  [/password-protected/, "这是旧版或加密的 Office 文件；请另存为新格式"],
  [/needs a password/, "此 PDF 需要密码"],
  [/not UTF-8|neither UTF-8/, "文件不是 UTF-8 编码；请另存为 UTF-8"],
  [/not a format that can be read|not a text file/, "不支持这种文件格式"],
  [/that can be read/, "无法读取，文件可能已损坏或不完整"],
  [/protected by DRM/, "此电子书受 DRM 保护"],
  [/the limit is ([\d,]+)/, "内容超出上限（$1）"],
  [/hidden/, "隐藏的内容没有读取"],
  [/formulas have no saved value/, "有些公式没有保存计算结果；请用表格软件打开并保存"],
  [/its attachment (.+) is not read/, "附件 $1 没有读取"],
  [/a quote in that row/, "有一行的引号没有闭合"],
  [/holds no text/, "文件中没有文字"],
  [/^/, "文件或其中一部分无法读取"],
];

const preferred = navigator.languages.find((each) => /^(en|zh)\b/i.test(each));
const labels = /^zh/i.test(preferred) ? CHINESE : {};

export function label(english, value) {
  return (labels[english] ?? english).replace("{}", () => value);
}

export function warningText(english) {
  // Other warnings name the user's files, which must stay as they are.
  const phrases = labels === CHINESE && /^the (text|question) is in /.test(english) ? CHINESE_WARNINGS : [];
  return label("Warning: {}.", phrases.reduce((text, phrase) => text.replace(...phrase), english));
}

export function fileMessage(english, name) {
  if (labels !== CHINESE || !english.includes(name)) return english;
  const cause = english.replace(name, "");
  const [pattern, text] = CHINESE_FILE_MESSAGES.find(([each]) => each.test(cause));
  return `${name}：${cause.match(pattern)[0].replace(pattern, text)}。`;
}

// Call it before any of the user's text is in the page.
export function translatePage() {
  if (labels !== CHINESE) return;
  document.documentElement.lang = "zh-Hans";
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) walker.currentNode.data = walker.currentNode.data.replace(/\S(.*\S)?/, (text) => label(text));
  for (const name of ["placeholder", "aria-label"]) {
    for (const each of document.querySelectorAll(`[${name}]`)) each.setAttribute(name, label(each.getAttribute(name)));
  }
}
