"""LlamaIndex: an agent, and a query over one document."""

from llama_index.core import Settings, SummaryIndex
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.schema import TextNode
from llama_index.llms.openai import OpenAI
from task import MODEL, QUESTION, Task

Settings.tokenizer = str.split  # the default one may download its vocabulary
Settings.llm = OpenAI(model=MODEL)


async def agent(task: Task) -> None:
    workflow = FunctionAgent(tools=list(task.functions()), llm=Settings.llm, streaming=task.stream)
    task.answers.append(str(await workflow.run(user_msg=QUESTION)))


async def query(task: Task) -> None:
    index = SummaryIndex([TextNode(text=task.result or "No orders yet.")])
    task.answers.append(str(index.as_query_engine(streaming=task.stream).query(QUESTION)))
