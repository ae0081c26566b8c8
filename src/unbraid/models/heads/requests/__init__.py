"""The heads that find requests, and the replies that answer or close them."""
