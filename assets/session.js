// Once a session has ended, reloading leads to the login and then back here.
(() => {
  const send = window.fetch;
  window.fetch = async (...request) => {
    const response = await send(...request);
    if (response.status === 401) location.reload();
    return response;
  };
})();
