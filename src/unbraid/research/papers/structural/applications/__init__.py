"""Section 6: does a thread model's output help with response selection and reading comprehension?"""
