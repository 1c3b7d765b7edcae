projects:
  billing:
    planning:
      agent: manual # People supply each document
