"""WeChat, which has no export of its own, as WeChatMsg and WeFlow write it."""
