# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: 产品整体
    supports: 我喜欢这个产品
    blocks: 我不喜欢这个产品
  quality:
    topic: 味道和品质
    supports: 味道很好
    blocks: 味道不好
  options:
    topic: 分量、包装和种类
    supports: 分量和种类很合适
    blocks: 分量或包装不合适
  recommendation:
    topic: 推荐或再次购买
    supports: 我推荐它
    blocks: 我不推荐它
  price:
    topic: 价格和性价比
    supports: 物有所值
    blocks: 太贵了
  availability:
    topic: 是否容易买到
    supports: 很高兴能在这里买到
    blocks: 很难买到
  shipping:
    topic: 运输和送货
    supports: 送货很快，完好无损
    blocks: 送货太慢或有损坏
