version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # A request or a response is explained by its call.
    - COMMENT_MESSAGE
breaking:
  use:
    - FILE
