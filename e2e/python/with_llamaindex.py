"""LlamaIndex: an agent, and a query over one document."""

from llama_index.core import Settings, SummaryIndex
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.schema import TextNode
from llama_index.llms.openai import OpenAI
from task import MODEL, QUESTION, Task

Settings.tokenizer = str.split  # the default one may download its vocabulary
Settings.llm = OpenAI(model=MODEL)


async def agent(task: Task) -> str:
    workflow = FunctionAgent(tools=list(task.functions()), llm=Settings.llm, streaming=task.stream)
    return str(await workflow.run(user_msg=QUESTION))


async def query(task: Task) -> str:
    index = SummaryIndex([TextNode(text=task.result or "No orders yet.")])
    return str(index.as_query_engine(streaming=task.stream).query(QUESTION))
