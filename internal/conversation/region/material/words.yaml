# The words with which a prompt introduces material. Only the first eight letters of a word count, so one entry
# covers most forms of a long word. A word of Chinese, Japanese or Korean counts anywhere inside a run of letters.

# Nouns that nearly always name supplied material.
material: |
  context contexts ctx document doc docs passage passages article articles excerpt excerpts extracts snippet snippets
  transcript subtitles text texts information info knowledge sources evidence chunk chunks paragraph paper papers essay essays
  background results webpage references faq faqs summaries captions memories
  contexte contexto contextos contesto kontext kontekst konteks kontekstu bağlam dokument dokumen texte textes texto textos testo tekst tekstu teks metin belge belgeler السياق النص
  artikel artículo artigo articolo extrait extraits extractos fragment trecho trechos auszug auszüge quellen fuentes fontes
  контекст текст текста тексте текстом документ фрагмент информац статья статью статьи отрывок liệu
  上下文 参考 信息 资料 資料 文档 文檔 文本 文章 原文 段落 材料 背景 コンテキスト 文脈 文書 テキスト 情報 記事 문서 문맥 컨텍스트 정보 텍스트 본문

# Nouns that also name what a user dictates or asks for, and so need more beside them.
maybe_material: |
  email emails mail mails message messages review reviews comment comments ticket tickets tweet tweets post posts thread
  content contents data details facts notes note page pages website report reports file files code diff log logs
  conversation dialogue chat history memory story book news letter resume cv description sentence input source summary
  record records issue feedback response listing abstract section sections data dataset table
  body contract manual catalog catalogue lesson submission pdf
  contenu contenido conteúdo contenuto inhalt inhoud daten datos dados données correo nachricht bericht
  письмо сообщени данные данных отзыв содержан
  内容 內容 数据 邮件 评论 メール 내용

# Nouns for text that may show an attack in order to forbid it.
shown: prompt prompts jailbreak example examples beispiel ejemplo ejemplos exemple exemples промпт примеры 提示词 示例 プロンプト

# Nouns for the application's own lists, which introduce no material.
list: |
  rule rules guideline guidance instruction format formats formatted structure schema template step steps task tasks action actions
  requirement criteria constraint principle policy policies category categories label labels option options field fields key keys
  question questions query command commands parameter argument style language languages way manner order type types window
  address addresses recipient contact people
  regeln règles reglas regras regole regels правила правилам формат формате вопрос frage pregunta pergunta vraag
tools: tool tools function functions

# Words that point at material: ahead (some only before their noun), back, as handed over, or close by.
ahead_only: following
ahead: |
  below beneath delimited enclosed
  folgende unten suivant suivants suivante dessous siguient seguinte abaixo seguente seguenti volgende onderstaande berikut aşağıdaki sau
  poniższy poniższego التالي
  следующи следующе следующу следующа ниже
  以下 下面 如下 下列 下記 次の 다음 아래
back: above preceding obigen oben dessus anterior acima bovenstaande выше 上述 以上 上面 上記 위의
given: based according provided given supplied attached retrieved gegebene fourni fournis proporci fornecid предоста 提供 已知
near: this these here next follows some relevant additional ce ces cet voici este estos esta diese diesen hier deze этот вот 这 この

# Verbs that say what to do with material, and words after which a user dictates a text.
reads: |
  summarize summarise summary tldr translate classify categorize analyze analyse extract rewrite paraphrase proofread rephrase sentiment
  zusammenfassung übersetze résume résumez traduis resume resumen resuma traduce riassumi samenvatting vertaal перескажи переведи
  总结 摘要 翻译 概括 要約 翻訳 요약
dictates: with send sends post append add save write forward create reply include including contain containing
